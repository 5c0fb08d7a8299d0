[(line_comment) (block_comment) (string_content) (char_literal) (escape_sequence)] @prose
[(use_declaration) (extern_crate_declaration) (scoped_identifier) (scoped_type_identifier)] @import
(mod_item !body) @import

(impl_item type: (_) @name) @scope
(struct_item name: (_) @name) @class
(union_item name: (_) @name) @class
(enum_item name: (_) @name) @type
(trait_item name: (_) @name) @type
(type_item name: (_) @name) @type
(function_item name: (_) @name) @function
(trait_item body: (declaration_list (function_signature_item name: (_) @name) @method))
(macro_definition name: (_) @name) @function
(const_item name: (_) @name) @constant
(static_item name: (_) @name) @variable
(mod_item name: (_) @name body: (_)) @module
