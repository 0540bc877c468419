import { useEffect, useState } from "preact/hooks";

/** A choice that outlives the page. */
export function usePreference(name: string, fallback: boolean): [value: boolean, toggle: () => void] {
  const [value, setValue] = useState(() => (localStorage.getItem(name) ?? String(fallback)) === "true");
  const toggle = (): void => {
    localStorage.setItem(name, String(!value));
    setValue(!value);
  };
  return [value, toggle];
}

/** The page follows the system's light or dark until the returned function is called. */
export function useTheme(): () => void {
  const [theme, setTheme] = useState(() => localStorage.getItem("theme") ?? "");
  useEffect(() => {
    document.documentElement.style.colorScheme = theme;
    localStorage.setItem("theme", theme);
  }, [theme]);
  const opposite = matchMedia("(prefers-color-scheme: dark)").matches ? "light" : "dark";
  return () => setTheme(theme === opposite ? "" : opposite);
}
