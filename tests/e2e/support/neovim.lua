-- nvim -l neovim.lua OUT FILE...: writes the hints, lenses and diagnostics that Neovim holds for each file.
local function look_at(path)
  vim.cmd.edit(vim.fn.fnameescape(path))
  local buffer = vim.api.nvim_get_current_buf()
  assert(vim.wait(60000, function()
    return #vim.lsp.inlay_hint.get({ bufnr = buffer }) > 0 and #vim.lsp.codelens.get({ bufnr = buffer }) > 0
  end), "no hints or lenses for " .. path)
  return {
    hints = vim.tbl_map(function(item)
      return { item.inlay_hint.position.line + 1, item.inlay_hint.label }
    end, vim.lsp.inlay_hint.get({ bufnr = buffer })),
    lenses = vim.tbl_map(function(item)
      return { item.lens.range.start.line + 1, item.lens.command.title }
    end, vim.lsp.codelens.get({ bufnr = buffer })),
    diagnostics = vim.tbl_map(function(item)
      return { item.lnum + 1, item.message }
    end, vim.diagnostic.get(buffer)),
  }
end

vim.cmd("filetype on")
vim.fn.writefile({ vim.json.encode(vim.tbl_map(look_at, vim.list_slice(_G.arg, 2))) }, _G.arg[1])
