(raw_string_literal) @prose

(lambda_expression) @local
((function_definition !type declarator: (function_declarator declarator: (identifier) @_macro) body: (_) @local)
  (#match? @_macro "^[A-Z_]*TEST[A-Z_]*$"))
((function_definition !type declarator: (function_declarator declarator: (identifier) @name)) @ignored
  (#match? @name "^[A-Z_]*TEST[A-Z_]*$"))

(class_specifier name: (_) @name body: (_)) @class
(function_definition declarator: (reference_declarator) @name) @function
(alias_declaration name: (_) @name) @type
(concept_definition name: (_) @name) @type
(field_declaration declarator: [(field_identifier) @name (pointer_declarator declarator: (field_identifier) @name)]) @variable
