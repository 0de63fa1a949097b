package trial

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/trialbox/trialbox/internal/blob"
	"github.com/trialbox/trialbox/internal/task"
	"github.com/trialbox/trialbox/internal/tool"
	"github.com/trialbox/trialbox/internal/trajectory"
)

// callForImages calls a tool that gives these images, in a new trial.
func callForImages(t *testing.T, blobs blob.Store, images ...string) (*Trial, ToolResult, error) {
	spec := task.Task{Environment: task.Environment{Image: task.NoImage}}.WithDefaults()
	attempt, err := (&Host{Blobs: blobs}).Start(t.Context(), Order{Task: &spec})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { attempt.Close() })
	attempt.tools = []tool.Tool{{Tool: trajectory.Tool{Name: "look"}, Call: func(context.Context, string) (result tool.Result, _ error) {
		for _, data := range images {
			result.Images = append(result.Images, tool.Image{MediaType: "image/png", Data: []byte(data)})
		}
		return result, nil
	}}}
	result, err := attempt.CallTool(trajectory.ToolRequest{Name: "look"})
	return attempt, result, err
}

func TestImagesAreStoredAndBounded(t *testing.T) {
	blobs := blob.Folder(t.TempDir())
	images := append([]string{"<svg/>", "GIF89a" + strings.Repeat(".", maxImage)}, strings.Fields(strings.Repeat("GIF89a ", maxImages))...)
	attempt, result, err := callForImages(t, blobs, images...)
	if err != nil || len(result.Images) != maxImages || !strings.Contains(result.Output, "not PNG") || !strings.Contains(result.Output, "larger than") {
		t.Fatalf("got %d images, %q and %v", len(result.Images), result.Output, err)
	}
	recorded := attempt.events[len(attempt.events)-1].ToolCall.Images[0]
	if data, _ := blob.Read(t.Context(), blobs, recorded.Digest); string(data) != "GIF89a" || recorded.Data != nil || recorded.MediaType != "image/gif" {
		t.Errorf("recorded %+v, and stored %q", recorded, data)
	}
	if result, _ = attempt.CallTool(trajectory.ToolRequest{Name: "look"}); result.Images != nil || !strings.Contains(result.Output, "may have 100 images") {
		t.Errorf("past the limit, got %d images and %q", len(result.Images), result.Output)
	}
}

func TestAnImageThatCannotBeStoredAbandonsTheTrial(t *testing.T) {
	file := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(file, nil, 0o666); err != nil {
		t.Fatal(err)
	}
	if _, _, err := callForImages(t, blob.Folder(file), "GIF89a"); errors.Is(err, ErrOver) || !abandons(t.Context(), err) {
		t.Errorf("got %v, want the store's error", err)
	}
}
