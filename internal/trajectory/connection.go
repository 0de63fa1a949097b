package trajectory

// A Connection is a sandbox asking for a host on the network: one tunnel, or one plain HTTP request.
type Connection struct {
	Host    string `json:"host"`
	Port    int    `json:"port"`
	Phase   string `json:"phase"` // setup, agent or grading
	Allowed bool   `json:"allowed"`
	Detail  string `json:"detail,omitempty"` // why it was refused, or failed though it was allowed

	// Last means that no more of this phase are recorded that were likewise allowed, or likewise refused.
	Last bool `json:"last,omitempty"`
}
