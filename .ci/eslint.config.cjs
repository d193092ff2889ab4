// tsc knows the browser's globals, and checks for undefined names.
module.exports = [require("@eslint/js").configs.recommended, { rules: { "no-undef": "off" } }];
