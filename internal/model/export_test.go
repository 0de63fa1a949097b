package model

import (
	"context"
	"net"
	"time"

	"github.com/trialbox/trialbox/internal/trajectory"
)

// SetDial makes every connection of the catalog, plain or not, come from dial.
func (c *Catalog) SetDial(dial func(ctx context.Context, network, address string) (net.Conn, error)) {
	c.transport.Proxy, c.transport.DialContext, c.transport.DialTLSContext = nil, dial, dial
}

// Cost is what the client's tariff charges at a given time.
func (c *Client) Cost(u trajectory.Usage, at time.Time) float64 { return c.tariff.cost(u, at) }
