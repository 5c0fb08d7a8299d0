[(line_comment) (block_comment) (string_literal) (character_literal)] @prose
[(import_declaration) (scoped_type_identifier)] @import
(package_declaration [(identifier) (scoped_identifier)] @package)

[(block) (lambda_expression) (object_creation_expression)] @local

(class_declaration name: (_) @name) @class
(record_declaration name: (_) @name) @class
(interface_declaration name: (_) @name) @type
(enum_declaration name: (_) @name) @type
(annotation_type_declaration name: (_) @name) @type
(method_declaration name: (_) @name) @method
(constructor_declaration name: (_) @name) @method
(compact_constructor_declaration name: (_) @name) @method
(annotation_type_element_declaration name: (_) @name) @method
(enum_constant name: (_) @name) @constant
(constant_declaration (variable_declarator name: (_) @name)) @constant
(field_declaration (variable_declarator name: (_) @name)) @variable
