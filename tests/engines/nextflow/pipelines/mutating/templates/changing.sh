echo TEMPLATE ${params.filled.add("x")} ${params.filled}; cat ${parts}
