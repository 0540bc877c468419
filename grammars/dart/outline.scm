(class_definition name: (_) @name) @class
(mixin_declaration (identifier) @name) @class
(extension_declaration name: (_) @name) @extension
(enum_declaration name: (_) @name) @enum
(type_alias . (type_identifier) @name "=") @type
(function_signature name: (_) @name) @function
(getter_signature name: (_) @name) @property
(setter_signature name: (_) @name) @property.secondary
(constructor_signature name: (identifier) @name . parameters: (_)) @constructor.secondary
(constant_constructor_signature (identifier) @name . (formal_parameter_list)) @constructor.secondary
(factory_constructor_signature (identifier) @name . (formal_parameter_list)) @constructor.secondary
(declaration (initialized_identifier_list . (initialized_identifier . (identifier) @name) .)) @field
(declaration (static_final_declaration_list . (static_final_declaration . (identifier) @name) .)) @field
