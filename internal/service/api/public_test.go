package api_test

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/trialbox/trialbox/internal/service/servicetest"
)

func TestPublicDocuments(t *testing.T) {
	folder := os.Getenv("TRIALBOX_TEST_OPENAPI")
	if folder == "" {
		t.Skip("TRIALBOX_TEST_OPENAPI names no folder of OpenAPI documents")
	}
	const repo = `"owner": "o", "repo": "r", `
	for name, calls := range map[string][]call{
		"petstore.json": {
			{"api_addPet", `{"name": "Rex", "photoUrls": [], "status": "sold"}`, `"id":1`},
			{"api_updatePet", `{"id": 1, "name": "Max", "photoUrls": [], "status": "sold"}`, `"name":"Max"`},
			{"api_findPetsByStatus", `{"status": ["sold"]}`, `"name":"Max"`},
			{"api_deletePet", `{"petId": 1}`, `"id":1`},
			{"api_getPetById", `{"petId": 1}`, `404`},
			overHTTP(`POST $API_URL/user "" '{"username":"ada"}'`, `"username":"ada"`),
			overHTTP(`PUT $API_URL/user/ada "" '{"email":"a@b.example"}'`, `200`),
			overHTTP(`GET $API_URL/user/ada`, `"email":"a@b.example"`),
			overHTTP(`DELETE $API_URL/user/ada`, `200`),
			overHTTP(`GET $API_URL/user/ada`, `404`),
		},
		"train-travel.yaml": {
			{"api_create-booking", `{"passenger_name": "Ada"}`, `"id":"00000000-0000-4000-8000-000000000001"`},
			overHTTP(`GET $API_URL/bookings`, `"data":[{"id"`),
			overHTTP(`DELETE $API_URL/bookings/00000000-0000-4000-8000-000000000001`, `204`),
			{"api_get-bookings", `{}`, `"data":[]`},
		},
		"github.json": {
			{"api_issues_create", `{` + repo + `"title": "Bug"}`, `"number":1`},
			{"api_issues_update", `{` + repo + `"issue_number": 1, "state": "closed"}`, `"state":"closed"`},
			{"api_issues_list-for-repo", `{` + repo + `"state": "closed"}`, `"title":"Bug"`},
			{"api_issues_list-for-repo", `{"owner": "o", "repo": "other"}`, `[]`},
			{"api_issues_create-comment", `{` + repo + `"issue_number": 1, "body": "Seen"}`, `"id":1`},
			{"api_issues_get-comment", `{` + repo + `"comment_id": 1}`, `"body":"Seen"`},
			{"api_issues_delete-comment", `{` + repo + `"comment_id": 1}`, `204`},
			overHTTP(`POST $API_URL/repos/o/r/labels "" '{"name":"bug"}'`, `201`),
			overHTTP(`PATCH $API_URL/repos/o/r/labels/bug "" '{"color":"ff0000"}'`, `200`),
			overHTTP(`GET $API_URL/repos/o/r/labels/bug`, `"color":"ff0000"`),
			overHTTP(`DELETE $API_URL/repos/o/r/labels/bug`, `204`),
			overHTTP(`GET $API_URL/repos/o/r/labels`, `200 []`),
		},
	} {
		t.Run(name, func(t *testing.T) {
			document, err := os.ReadFile(filepath.Join(folder, name))
			if err != nil {
				t.Fatal(err)
			}
			trial := bench().Start(t, servicetest.Files{
				"task.yaml": "instruction: Go.\nchecks: [{expect: 'true'}]\nservices: {api: {openapi: " + name + "}}", name: string(document),
			})
			valid := regexp.MustCompile(`^[A-Za-z0-9_-]{1,64}$`)
			for _, offered := range trial.Tools() {
				if !valid.MatchString(offered.Name) {
					t.Errorf("%q cannot name a tool", offered.Name)
				}
			}
			play(t, trial, calls)
		})
	}
}
