# Generates NAME.cpp, which embeds NAME.bc as a byte array.
file(READ ${NAME}.bc hex HEX)
string(REGEX REPLACE "(..)" "\\\\x\\1" escaped "${hex}")
file(WRITE ${NAME}.cpp "#include \"device/Bitcode.h\"
alignas(8) static const char bytes[] = \"${escaped}\";
constinit const std::string_view loopgrid::${NAME}Bitcode(bytes, sizeof bytes - 1);
")
