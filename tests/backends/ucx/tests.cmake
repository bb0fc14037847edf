wirelap_command_test(ucx NEEDS open-mpi-4)
wirelap_command_test(ucx-hosts LABELS long NEEDS open-mpi-4,hosts,micromamba)
wirelap_command_test(ucx-verbs LABELS long NEEDS open-mpi-4,guests,micromamba TIMEOUT 1500)
