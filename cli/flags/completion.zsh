#compdef perfcal
# perfcal lists the words itself. With none, zsh offers files.
local -a fitting=(${(f)"$($words[1] --complete "${(@Q)words[2,CURRENT]}" 2>/dev/null)"})
compset -P 1 '--*='
compadd -a fitting || _files
