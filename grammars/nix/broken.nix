{
  names = [ "a" "b" ;
}
