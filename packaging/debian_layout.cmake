# CPack runs this on the staged files. Debian compresses man pages, and its zsh ignores /usr's site-functions.
if(CPACK_GENERATOR STREQUAL DEB)
    set(share ${CPACK_TEMPORARY_DIRECTORY}/usr/share)
    file(RENAME ${share}/zsh/site-functions ${share}/zsh/vendor-completions)
    execute_process(COMMAND gzip -9n ${share}/man/man1/tracelift.1 COMMAND_ERROR_IS_FATAL ANY)
else()
    set(share ${CPACK_TEMPORARY_DIRECTORY}/share)
endif()
# scripts/package names the file.
if(CPACK_NOTICES)
    file(COPY ${CPACK_NOTICES} DESTINATION ${share}/doc/tracelift)
endif()
