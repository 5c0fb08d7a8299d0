[(comment) (string_content)] @prose
[(import_statement) (import_from_statement)] @import

(class_definition name: (_) @name) @class
(function_definition name: (_) @name) @function
(type_alias_statement . (type [(identifier) @name (generic_type (identifier) @name)])) @type
(assignment left: [(identifier) @name (pattern_list (identifier) @name)]) @variable
