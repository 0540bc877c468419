(block (string_lit (template_literal) @owner) . (string_lit (template_literal) @name) . (block_start)) @block
(block (string_lit (template_literal) @name) . (block_start)) @block
(block . (identifier) @name . (block_start)) @block
(attribute . (identifier) @name) @attribute
