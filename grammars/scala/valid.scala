package sample

trait Source:
  def read(): String

enum Mode:
  case Strict, Loose

type Text = String

case class Parser(name: String) {
  val limit = 10
  var count = 0

  /** Parses one text. */
  def parse(text: Text): Int = {
    val trimmed = s"${text.trim}}"
    trimmed.length
  }
}

object Main {
  def run(): Unit = println(Parser("a").limit)
}
