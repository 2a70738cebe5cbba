import { createTheme, type CSSVariablesResolver } from '@mantine/core';

export const theme = createTheme({
  primaryColor: 'indigo',
  primaryShade: 7,
  defaultRadius: 'md',
  respectReducedMotion: true,
  cursorType: 'pointer',
  fontFamily: "Inter, system-ui, 'Segoe UI', 'PingFang SC', 'Microsoft YaHei', sans-serif",
  headings: { fontWeight: '600' },
  components: {
    Badge: { defaultProps: { variant: 'light', tt: 'none', fw: 600, radius: 'sm', miw: 'max-content' } },
    Checkbox: { defaultProps: { radius: 'sm' } },
    Paper: { defaultProps: { withBorder: true } },
    Table: { defaultProps: { verticalSpacing: 'xs' } },
    Text: { defaultProps: { size: 'sm' } },
    Anchor: { defaultProps: { size: 'sm' } },
  },
});

/** The library's dimmed text is too faint to read. */
export const variables: CSSVariablesResolver = () => ({
  variables: {},
  light: { '--mantine-color-dimmed': '#646d78' },
  dark: { '--mantine-color-dimmed': '#a6a7ab' },
});
