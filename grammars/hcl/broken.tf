resource "local_file" "notes" {
  filename = lower("Notes"
}
