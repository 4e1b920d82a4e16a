; Offers Wirescope under "Open with". electron-builder's own file associations would make it the default.
!macro customInstall
  WriteRegStr SHELL_CONTEXT "Software\Classes\Wirescope.session" "" "Wirescope session"
  WriteRegStr SHELL_CONTEXT "Software\Classes\Wirescope.session\shell\open\command" "" '"$INSTDIR\${APP_EXECUTABLE_FILENAME}" "%1"'
  WriteRegStr SHELL_CONTEXT "Software\Classes\.jsonl\OpenWithProgids" "Wirescope.session" ""
!macroend

!macro customUnInstall
  DeleteRegValue SHELL_CONTEXT "Software\Classes\.jsonl\OpenWithProgids" "Wirescope.session"
  DeleteRegKey SHELL_CONTEXT "Software\Classes\Wirescope.session"
!macroend
