int load() {
  final size = 1
  return size;
}
