{ lib, ... }:
let
  limit = 10;
in
{
  # Parses one text.
  parse = text: lib.splitString "(" "${text}";

  services.notes.enable = true;

  settings = {
    script = ''
      echo ''${HOME} ${toString limit} {
    '';
  };
}
