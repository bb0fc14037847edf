# Fails the build where a file under SOURCE reaches past its layer in a way that the targets' include
# paths cannot stop: through a library in the system's folders, or by a path with "..".
file(GLOB_RECURSE files RELATIVE ${SOURCE} ${SOURCE}/core/*.?pp ${SOURCE}/suites/*.?pp
  ${SOURCE}/backends/*.?pp ${SOURCE}/bench/*.?pp)
foreach(file ${files})
  set(forbidden "[^>\"]*\\.\\./")
  if(NOT file MATCHES "^(bench|backends/mpi)/")
    string(APPEND forbidden "|mpi\\.h")
  endif()
  if(NOT file MATCHES "^(bench|backends/ofi)/")
    string(APPEND forbidden "|rdma/")
  endif()
  file(STRINGS ${SOURCE}/${file} lines REGEX "^ *# *include *[<\"](${forbidden})")
  if(lines)
    message(SEND_ERROR "${file} may not have ${lines}; docs/architecture.md tells what each folder may use")
  endif()
endforeach()
