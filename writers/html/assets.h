// The scripts and styles under this folder, joined at build time by cmake/scripts/embed_web_assets.cmake.
#pragma once

// Allows the page's own script and style sheet by their hashes, and no network.
extern const char tl_page_policy[];
extern const char tl_page_script[], tl_page_style[];
extern const char tl_flame_script[], tl_flame_style[];
