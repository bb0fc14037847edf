! Heat spreads through a slab of a cube on each rank. It prints the last step's change, and its seconds.
! Usage: heat STEPS. With -DF08 it takes MPI from the module mpi_f08, and with -DMPIF from mpif.h.
program heat
#if defined(F08)
  use mpi_f08
#elif !defined(MPIF)
  use mpi
#endif
  implicit none
#ifdef MPIF
  include 'mpif.h'
#endif
#ifdef F08
  type(MPI_Request) :: requests(2)
#else
  integer :: requests(2)
#endif
  integer, parameter :: n = 96, planes = 160
  double precision, allocatable :: old(:, :, :), new(:, :, :), spare(:, :, :)
  double precision :: change(1), start
  integer :: rank, ranks, below, above, step, steps, i, j, k, code
  character(16) :: word

  call MPI_Init(code)
  start = MPI_Wtime()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, code)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks, code)
  call get_command_argument(1, word)
  read (word, *) steps
  below = modulo(rank - 1, ranks)
  above = modulo(rank + 1, ranks)
  allocate (old(n, n, 0:planes + 1), new(n, n, 0:planes + 1))
  old = rank + 1
  new = old
  do step = 1, steps
    call MPI_Irecv(old(1, 1, 0), n*n, MPI_DOUBLE_PRECISION, below, 0, MPI_COMM_WORLD, requests(1), code)
    call MPI_Isend(old(1, 1, planes), n*n, MPI_DOUBLE_PRECISION, above, 0, MPI_COMM_WORLD, requests(2), code)
    call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE, code)
    call MPI_Sendrecv(old(1, 1, 1), n*n, MPI_DOUBLE_PRECISION, below, 1, old(1, 1, planes + 1), n*n, &
                      MPI_DOUBLE_PRECISION, above, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE, code)
    change = 0
    do k = 1, planes
      do j = 2, n - 1
        do i = 2, n - 1
          new(i, j, k) = (old(i - 1, j, k) + old(i + 1, j, k) + old(i, j - 1, k) + old(i, j + 1, k) + &
                          old(i, j, k - 1) + old(i, j, k + 1))/6
          change(1) = change(1) + abs(new(i, j, k) - old(i, j, k))
        end do
      end do
    end do
    call MPI_Allreduce(MPI_IN_PLACE, change(1), 1, MPI_DOUBLE_PRECISION, MPI_SUM, MPI_COMM_WORLD, code)
    call move_alloc(old, spare)
    call move_alloc(new, old)
    call move_alloc(spare, new)
  end do
  if (rank == 0) print '(a, es22.15, /, a, f12.6)', 'change', change(1), 'seconds', MPI_Wtime() - start
  call MPI_Finalize(code)
end program
