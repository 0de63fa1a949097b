package gateway_test

import (
	"context"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/trialbox/trialbox/internal/blob"
	"github.com/trialbox/trialbox/internal/gateway"
	"github.com/trialbox/trialbox/internal/model"
	"github.com/trialbox/trialbox/internal/service"
	"github.com/trialbox/trialbox/internal/task"
	"github.com/trialbox/trialbox/internal/tool"
	"github.com/trialbox/trialbox/internal/trial"
)

type camera struct{}

func (camera) State(context.Context) (any, error) { return struct{}{}, nil }

func (camera) Tools() []tool.Tool {
	return []tool.Tool{tool.New("snap", "Takes a picture.", func(context.Context, struct{}) (tool.Result, error) {
		return tool.Result{Output: "a cat", Images: []tool.Image{{MediaType: "image/gif", Data: []byte("GIF89a")}}}, nil
	})}
}

func TestImagesOverMCP(t *testing.T) {
	kind := service.Kind{Start: func(context.Context, blob.Digest, service.Place) (service.Service, error) { return camera{}, nil }}
	host := &trial.Host{Blobs: blob.Folder(t.TempDir()), Services: service.Kinds{"camera": kind}}
	spec := task.Task{Environment: task.Environment{Image: task.NoImage}, Services: []task.Service{{Name: "camera", Kind: "camera"}}}.WithDefaults()
	attempt, err := host.Start(t.Context(), trial.Order{Task: &spec, Meter: freeMeter{}})
	if err != nil {
		t.Fatal(err)
	}
	defer attempt.Close()
	gate := gateway.New(model.NewCatalog(nil, nil, func(string) string { return "" }), "")
	defer gate.Close()
	url, err := gate.HostURL()
	if err != nil {
		t.Fatal(err)
	}
	url += "/mcp?key=" + gate.Open(attempt, "").Token()

	all := []mcp.Content{&mcp.TextContent{Text: "a cat"}, &mcp.ImageContent{MIMEType: "image/gif", Data: []byte("GIF89a")}}
	for query, want := range map[string][]mcp.Content{"": all, "&without=images": all[:1]} {
		result, err := connect(t, url+query).CallTool(t.Context(), &mcp.CallToolParams{Name: "snap"})
		if err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(want, result.Content); diff != "" {
			t.Errorf("%q (-want +got):\n%s", query, diff)
		}
	}
}
