import 'dart:convert';

const limit = 10;

enum Mode { strict, loose }

typedef Reader = String Function(String);

mixin Counts {
  int count = 0;
}

extension Shout on String {
  String shout() => toUpperCase();
}

abstract class Source {
  String read();
}

class Parser with Counts {
  final String name;

  Parser(this.name);

  Parser.unnamed() : name = '';

  factory Parser.of(String name) => Parser(name);

  int get size => name.length;

  /// Parses one text.
  @override
  Object parse(String text) {
    final trimmed = '${text.trim()}}';
    return jsonDecode(trimmed);
  }
}

void main() {
  print(Parser('a').size);
}
