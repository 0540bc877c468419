terraform {
  required_version = ">= 1.5"
}

# Parses one text.
variable "parse" {
  type    = string
  default = "a"
}

resource "local_file" "notes" {
  filename = "${path.module}/${lower("Notes")}.txt"
  content  = <<-TEXT
    one (line
  TEXT

  lifecycle {
    prevent_destroy = true
  }
}
