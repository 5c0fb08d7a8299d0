[(comment) (string_content) (heredoc_content) (escape_sequence) (uninterpreted)] @prose
((call !receiver method: (identifier) @_method arguments: (argument_list (string))) @import
  (#any-of? @_method "require" "require_relative" "load" "autoload"))

(class name: (_) @name) @class
(module name: (_) @name) @module
(method name: (_) @name) @function
(singleton_method name: (_) @name) @function
(assignment left: [(constant) (scope_resolution)] @name) @constant
((call !receiver method: (identifier) @_method arguments: (argument_list (simple_symbol) @name)) @variable
  (#any-of? @_method "attr_reader" "attr_writer" "attr_accessor"))
