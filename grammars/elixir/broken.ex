defmodule Sample do
  def load(file) do
    if file do
      1
  end
end
