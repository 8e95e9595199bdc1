#!/bin/sh
# Adds ChartFusion to this user's application menu. Run it again if the folder is moved.
set -eu
folder="$(cd "$(dirname "$0")" && pwd)"
case "$folder" in
*[\"\`\$\\%\|\&]*)
    echo "A desktop entry cannot name $folder. Move it to a folder with a plainer name." >&2
    exit 1
    ;;
esac
menu="${XDG_DATA_HOME:-$HOME/.local/share}/applications"
mkdir -p "$menu"
sed "s|@FOLDER@|$folder|" "$folder/chartfusion.desktop" >"$menu/chartfusion.desktop"
echo "Added $menu/chartfusion.desktop"
