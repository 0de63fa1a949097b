package native

import (
	"context"
	"net"
	"os"

	"golang.org/x/sys/unix"

	"github.com/trialbox/trialbox/internal/sandbox/native/wire"
)

// Listen relies on a socket staying in the network where it was made, whoever holds it.
func (s *box) Listen(ctx context.Context) (net.Listener, error) {
	x, err := s.request(ctx, wire.Request{Op: wire.Listen})
	if err != nil {
		return nil, err
	}
	defer x.conn.Close()
	var fds []int
	if err := x.wait(patience, func(any) (err error) {
		fds, err = x.conn.ReceiveDescriptors()
		return err
	}, nil); err != nil {
		return nil, s.lose(err)
	}
	if len(fds) == 0 {
		if err := x.reply(); err != nil {
			return nil, err
		}
		return nil, os.NewSyscallError("recvmsg", unix.EMFILE) // the kernel drops what does not fit
	}
	return listenOn(fds[0])
}

func listenOn(fd int) (net.Listener, error) {
	socket := os.NewFile(uintptr(fd), "socket")
	defer socket.Close()
	if err := unix.Bind(fd, &unix.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}}); err != nil {
		return nil, os.NewSyscallError("bind", err)
	}
	if err := unix.Listen(fd, unix.SOMAXCONN); err != nil {
		return nil, os.NewSyscallError("listen", err)
	}
	return net.FileListener(socket)
}
