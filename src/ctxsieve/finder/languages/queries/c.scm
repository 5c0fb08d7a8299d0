[(comment) (string_literal) (char_literal) (system_lib_string)] @prose
(preproc_include path: [(string_literal) (system_lib_string)] @import)

(function_definition
  declarator: [(function_declarator) (pointer_declarator) (parenthesized_declarator)] @name) @function
(struct_specifier name: (_) @name body: (_)) @class
(union_specifier name: (_) @name body: (_)) @class
(enum_specifier name: (_) @name body: (_)) @type
(type_definition declarator: (_) @name) @type
(enumerator name: (_) @name) @constant
(preproc_function_def name: (_) @name) @function
(preproc_def name: (_) @name value: (_)) @constant
((declaration (storage_class_specifier) @_storage declarator: (identifier) @name) @ignored (#eq? @_storage "extern"))
(declaration declarator: [(init_declarator) (identifier) (array_declarator)] @name) @variable
(declaration declarator: (pointer_declarator declarator: (identifier) @name)) @variable
