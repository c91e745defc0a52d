package alert

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"time"
)

// A notice is the body of a call to the webhook.
type notice struct {
	ID     string    `json:"id"` // which is the same in a repeat
	Status string    `json:"status"`
	Time   time.Time `json:"time"`
	Alert
}

func newNotice(a Alert, status string, now time.Time) notice {
	return notice{rand.Text(), status, now.UTC().Truncate(time.Second), a}
}

const (
	// A notice that cannot be delivered is dropped after this long, or once its model has so many later ones.
	noticeLife  = 24 * time.Hour
	mostNotices = 200

	callTimeout = 10 * time.Second
	mostPauses  = 12 // between tries, in looks: a minute
)

// CheckWebhook says what is wrong with a webhook's URL, without quoting it, as it may hold a secret.
func CheckWebhook(address string) error {
	if u, err := url.Parse(address); err != nil || u.Hostname() == "" || u.Scheme != "http" && u.Scheme != "https" {
		return errors.New("is not a URL; write it as https://HOST/PATH")
	}
	return nil
}

// Backlog returns how many notices this node has yet to deliver, and how many of its calls have failed.
func (m *Monitor) Backlog() (waiting int, failures int64) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, r := range m.records {
		waiting += len(r.Outbox)
	}
	return waiting, m.failures.Load()
}

// A sender empties the outboxes, in a job of its own, so that a slow receiver holds up nothing else.
type sender struct {
	*Monitor
	client http.Client

	failure error // of the last call
	pause   time.Duration
	retry   time.Time
}

func newSender(m *Monitor) *sender {
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &sender{Monitor: m, client: http.Client{Timeout: callTimeout, CheckRedirect: stay}}
}

// deliver sends notices until none is left or one fails, after which it waits ever longer.
func (s *sender) deliver(ctx context.Context) error {
	for time.Now().After(s.retry) && s.node.IsFirst() && ctx.Err() == nil {
		id, n, ok := s.next()
		if !ok {
			break
		}
		_ = s.saveRecord(ctx, id) // so that a repeat has its id; a full store is no reason to keep quiet
		// A call that is under way when the node closes may finish, or the next node would repeat it.
		if s.failure = s.post(context.WithoutCancel(ctx), n); s.failure != nil {
			s.failures.Add(1)
			s.pause = min(max(2*s.pause, s.config.Every/5), mostPauses*s.config.Every)
			s.retry = time.Now().Add(s.pause)
			break
		}
		s.pause = 0
		s.delivered(id, n)
		_ = s.saveRecord(context.WithoutCancel(ctx), id) // the next look tries again
	}
	return s.failure
}

// next returns the oldest notice of any one model, so that one which is always refused blocks no other.
func (s *sender) next() (id string, n notice, ok bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for id, r := range s.records {
		if len(r.Outbox) > 0 {
			return id, r.Outbox[0], true
		}
	}
	return "", notice{}, false
}

func (s *sender) delivered(id string, n notice) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if r := s.records[id]; r != nil && len(r.Outbox) > 0 && r.Outbox[0].ID == n.ID {
		r.Outbox, s.unsaved[id] = r.Outbox[1:], true
	}
}

func (s *sender) post(ctx context.Context, n notice) error {
	body, err := json.Marshal(n)
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, s.config.Webhook, bytes.NewReader(body))
	if err != nil {
		return errors.Unwrap(err) // without the URL
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Idempotency-Key", n.ID)
	response, err := s.client.Do(request)
	if err != nil {
		return errors.Unwrap(err)
	}
	if _ = response.Body.Close(); response.StatusCode >= http.StatusMultipleChoices {
		return fmt.Errorf("it answered %d %s", response.StatusCode, http.StatusText(response.StatusCode))
	}
	return nil
}
