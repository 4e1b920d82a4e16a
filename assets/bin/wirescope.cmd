@echo off
rem The packaged app's command line. Put this folder on the PATH.
setlocal
set ELECTRON_RUN_AS_NODE=1
"%~dp0..\..\Wirescope.exe" "%~dp0..\app.asar\out\main\cli.cjs" %*
