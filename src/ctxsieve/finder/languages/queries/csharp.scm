[(comment) (string_literal) (verbatim_string_literal) (raw_string_literal) (string_content) (character_literal)
 (preproc_region)] @prose
[(using_directive) (qualified_name)] @import
(attribute name: (identifier) @import)
(namespace_declaration name: (_) @package)
(file_scoped_namespace_declaration name: (_) @package)

(block) @local

(class_declaration name: (_) @name) @class
(struct_declaration name: (_) @name) @class
(record_declaration name: (_) @name) @class
(interface_declaration name: (_) @name) @type
(enum_declaration name: (_) @name) @type
(delegate_declaration name: (_) @name) @type
(method_declaration name: (_) @name) @method
(constructor_declaration name: (_) @name) @method
(local_function_statement name: (_) @name) @function
(enum_member_declaration name: (_) @name) @constant
(property_declaration name: (_) @name) @variable
((field_declaration (modifier) @_modifier (variable_declaration (variable_declarator name: (_) @name))) @constant
  (#eq? @_modifier "const"))
(field_declaration (variable_declaration (variable_declarator name: (_) @name))) @variable
(event_field_declaration (variable_declaration (variable_declarator name: (_) @name))) @variable
