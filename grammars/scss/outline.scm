(rule_set (selectors) @name) @rule
(keyframes_statement (keyframes_name) @name) @keyframes
(mixin_statement (name) @name) @mixin
(function_statement (name) @name) @function
(stylesheet (declaration (variable_name) @name) @variable)
