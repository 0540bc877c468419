object Main {
  def load(file: String: Int = 1
}
