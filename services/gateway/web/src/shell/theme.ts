import { createTheme, type CSSVariablesResolver } from "@mantine/core";

const FONTS =
  '-apple-system, "Segoe UI", Roboto, Arial, "PingFang SC", "Microsoft YaHei", "Noto Sans CJK SC", sans-serif';

export const makeTheme = (closeLabel: string) =>
  createTheme({
    primaryColor: "brand",
    primaryShade: 7,
    colors: {
      brand: [
        "#eef5fa",
        "#dbe9f4",
        "#b5d2e8",
        "#8bb9db",
        "#5f9ecb",
        "#3c86bb",
        "#226fa5",
        "#145a8c",
        "#0f4a74",
        "#0b3a5c",
      ],
    },
    fontFamily: FONTS,
    fontSizes: { xs: "0.75rem", sm: "0.85rem", md: "0.9rem", lg: "1.05rem", xl: "1.2rem" },
    headings: {
      fontFamily: FONTS,
      fontWeight: "650",
      sizes: { h1: { fontSize: "1.35rem" }, h2: { fontSize: "1rem" }, h3: { fontSize: "0.9rem" } },
    },
    defaultRadius: "sm",
    respectReducedMotion: true,
    components: {
      Badge: { defaultProps: { radius: "sm", tt: "none", fw: 600, fz: "xs" } },
      CloseButton: { defaultProps: { "aria-label": closeLabel } },
      NumberInput: { defaultProps: { hideControls: true } },
    },
  });

/** The library's own greys and light variants are too faint for WCAG's contrast. */
export const variables: CSSVariablesResolver = () => ({
  variables: {},
  dark: {},
  light: {
    "--mantine-color-dimmed": "#565e66",
    "--mantine-color-placeholder": "#6c757d",
    "--mantine-color-error": "#b42318",
    "--mantine-color-red-9": "#b42318",
    "--mantine-color-red-light-color": "#a11d13",
    "--mantine-color-teal-light-color": "#05603a",
    "--mantine-color-green-light-color": "#1b5e20",
    "--mantine-color-yellow-light-color": "#6b4a00",
    "--mantine-color-orange-light-color": "#8a3800",
  },
});
