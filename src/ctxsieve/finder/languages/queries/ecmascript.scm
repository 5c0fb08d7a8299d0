[(comment) (string_fragment) (escape_sequence) (regex) (hash_bang_line)] @prose

(import_statement source: (_)) @import
(export_statement source: (_)) @import
(export_statement (export_clause)) @import
(export_statement value: (identifier)) @import
(call_expression function: (import) arguments: (arguments (string))) @import
((call_expression function: (identifier) @_callee arguments: (arguments . (string))) @import
  (#eq? @_callee "require"))
((variable_declarator value: (call_expression function: (identifier) @_callee arguments: (arguments . (string)))) @import
  (#eq? @_callee "require"))
((assignment_expression right: (call_expression function: (identifier) @_callee arguments: (arguments . (string)))) @import
  (#eq? @_callee "require"))

[(function_expression) (arrow_function) (generator_function) (method_definition) (class_static_block)
 (for_statement) (for_in_statement)] @local

; A function that is called on the spot is the file's top level, and so is the factory that it is given.
(call_expression function: [(function_expression) @open (parenthesized_expression [(function_expression) (arrow_function)] @open)])
(call_expression function: (parenthesized_expression) arguments: (arguments (function_expression) @open))
(call_expression function: (member_expression object: (parenthesized_expression (function_expression) @open)))
(parenthesized_expression (call_expression function: (member_expression object: (function_expression) @open)))

(class_declaration name: (_) @name) @class
(function_declaration name: (_) @name) @function
(generator_function_declaration name: (_) @name) @function
(method_definition name: [(property_identifier) (private_property_identifier) (string)] @name) @method
(pair key: [(property_identifier) (string)] @name value: [(function_expression) (arrow_function)]) @method

((variable_declarator
  name: (identifier) @name
  value: [(call_expression function: (identifier) @_callee)
          (member_expression object: (call_expression function: (identifier) @_callee))]) @ignored
  (#eq? @_callee "require"))
(variable_declarator name: (identifier) @name value: [(function_expression) (arrow_function) (generator_function)]) @function
(variable_declarator name: (identifier) @name value: (class)) @class
(variable_declarator name: (identifier) @name) @variable

((assignment_expression
  left: (member_expression
    object: (member_expression object: (identifier) @parent property: (_) @_property)
    property: (_) @name)
  right: [(function_expression) (arrow_function) (generator_function)]) @method
  (#eq? @_property "prototype"))
((assignment_expression
  left: (member_expression) @_target
  right: [(function_expression name: (_) @name) (generator_function name: (_) @name)]) @function
  (#eq? @_target "module.exports"))
((assignment_expression left: (member_expression) @_target right: (class name: (_) @name)) @class
  (#eq? @_target "module.exports"))
((assignment_expression left: (member_expression object: (identifier) @_object property: (_) @name) @ignored)
  (#eq? @_object "module"))
((assignment_expression
  left: (member_expression object: [(identifier) (member_expression)] @_object property: (_) @name)
  right: [(function_expression) (arrow_function) (generator_function)]) @function
  (#any-of? @_object "exports" "module.exports" "window" "globalThis"))
((assignment_expression
  left: (member_expression object: [(identifier) (member_expression)] @_object property: (_) @name)
  right: (class)) @class
  (#any-of? @_object "exports" "module.exports"))
((assignment_expression
  left: (member_expression object: [(identifier) (member_expression)] @_object property: (_) @name)
  right: [(object) (array) (string) (number) (new_expression)]) @variable
  (#any-of? @_object "exports" "module.exports"))
(assignment_expression
  left: (member_expression object: (identifier) @parent property: (_) @name)
  right: [(function_expression) (arrow_function) (generator_function)]) @method
