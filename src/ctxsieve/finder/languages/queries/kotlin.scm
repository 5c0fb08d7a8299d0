[(line_comment) (block_comment) (string_content) (character_literal) (escape_sequence)] @prose
(import) @import
(package_header (qualified_identifier) @package)

[(block) (lambda_literal) (anonymous_function) (object_literal)] @local

(class_declaration "interface" name: (_) @name) @type
(class_declaration (modifiers (class_modifier "enum")) name: (_) @name) @type
(class_declaration name: (_) @name) @class
(object_declaration name: (_) @name) @class
(type_alias type: (_) @name) @type
(function_declaration name: (_) @name) @function
(enum_entry (identifier) @name) @constant
(property_declaration (variable_declaration (identifier) @name)) @variable
(class_parameter ["val" "var"] . (identifier) @name) @variable
