echo WRITING ${notes.append("template\n")}; cat ${parts}
