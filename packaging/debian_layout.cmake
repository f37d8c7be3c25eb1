# CPack runs this on the staged files. Debian compresses man pages, and its zsh ignores /usr's site-functions.
if(CPACK_GENERATOR STREQUAL DEB)
    set(share ${CPACK_TEMPORARY_DIRECTORY}/usr/share)
    file(RENAME ${share}/zsh/site-functions ${share}/zsh/vendor-completions)
    execute_process(COMMAND gzip -9n ${share}/man/man1/tracelift.1 COMMAND_ERROR_IS_FATAL ANY)
    # The library would make the package depend on all that the program has built in.
    file(REMOVE_RECURSE ${CPACK_TEMPORARY_DIRECTORY}/usr/lib ${CPACK_TEMPORARY_DIRECTORY}/usr/include)
endif()
