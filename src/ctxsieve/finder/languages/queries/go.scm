[(comment) (interpreted_string_literal) (raw_string_literal) (rune_literal)] @prose
(import_spec) @import
(package_clause (package_identifier) @package)

(func_literal) @local

(function_declaration name: (_) @name) @function
(method_declaration receiver: (parameter_list (parameter_declaration type: (_) @parent)) name: (_) @name) @method
(type_spec name: (_) @name type: (struct_type)) @class
(type_spec name: (_) @name) @type
(type_alias name: (_) @name) @type
(type_spec type: (interface_type (method_elem name: (_) @name) @method))
(const_spec (identifier) @name) @constant
(var_spec (identifier) @name) @variable
