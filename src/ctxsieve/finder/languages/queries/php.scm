[(comment) (string_content) (nowdoc_string) (escape_sequence) (text) (php_tag)] @prose
[(namespace_use_declaration) (qualified_name)
 (require_expression) (require_once_expression) (include_expression) (include_once_expression)] @import
(namespace_definition name: (_) @package)

[(anonymous_function) (arrow_function) (anonymous_class)] @local

(class_declaration name: (_) @name) @class
(trait_declaration name: (_) @name) @class
(interface_declaration name: (_) @name) @type
(enum_declaration name: (_) @name) @type
(function_definition name: (_) @name) @function
(method_declaration name: (_) @name) @method
(const_element . (name) @name) @constant
(enum_case name: (_) @name) @constant
(property_element name: (variable_name (name) @name)) @variable
