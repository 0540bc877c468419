defmodule Sample.Parser do
  @moduledoc """
  Reads texts (of any kind.
  """

  # Parses one text.
  @doc "Gives the words."
  @spec parse(String.t()) :: [String.t()]
  def parse(text) when is_binary(text) do
    text |> String.split(~r/[ (]/) |> Enum.map(fn word -> "#{word}!" end)
  end

  def limit, do: 10

  defp size([]), do: 0
  defp size([_ | rest]), do: 1 + size(rest)

  defmacro twice(code) do
    quote do: unquote(code) * 2
  end
end

defprotocol Sample.Source do
  def read(source)
end
