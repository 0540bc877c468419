(binding attrpath: (_) @name) @attribute
