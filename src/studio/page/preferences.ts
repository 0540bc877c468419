import { useEffect, useState } from "preact/hooks";

/** A choice that outlives the page. */
export function usePreference(name: string, fallback: boolean): [value: boolean, toggle: () => void] {
  const [value, setValue] = useState(() => (localStorage.getItem(name) ?? String(fallback)) === "true");
  return [
    value,
    () => {
      localStorage.setItem(name, String(!value));
      setValue(!value);
    },
  ];
}

/** The page follows the system's light or dark until the returned function is called. */
export function useTheme(): () => void {
  const [theme, setTheme] = useState(() => localStorage.getItem("theme") ?? "");
  useEffect(() => {
    document.documentElement.style.colorScheme = theme;
    localStorage.setItem("theme", theme);
  }, [theme]);
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  return () => setTheme((theme || system) !== system ? "" : system === "dark" ? "light" : "dark");
}
