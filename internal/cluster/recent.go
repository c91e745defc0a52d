package cluster

import (
	"container/list"
	"iter"

	"example.com/accrete/internal/codec"
)

// A recent holds values by key, in the order in which they were last put.
type recent[V any] struct {
	order list.List // of *keyed[V]
	index map[string]*list.Element
}

type keyed[V any] struct {
	key   string
	value V
}

func (r *recent[V]) len() int { return len(r.index) }

func (r *recent[V]) get(key string) (value V, ok bool) {
	if element := r.index[key]; element != nil {
		return element.Value.(*keyed[V]).value, true
	}
	return value, false
}

// all yields the oldest first.
func (r *recent[V]) all() iter.Seq2[string, *V] {
	return func(yield func(string, *V) bool) {
		for element := r.order.Front(); element != nil; element = element.Next() {
			if k := element.Value.(*keyed[V]); !yield(k.key, &k.value) {
				return
			}
		}
	}
}

func (r *recent[V]) put(key string, value V) {
	if r.index == nil {
		r.index = map[string]*list.Element{}
	}
	r.remove(key)
	r.index[key] = r.order.PushBack(&keyed[V]{key, value})
}

func (r *recent[V]) remove(key string) {
	if element := r.index[key]; element != nil {
		r.order.Remove(element)
		delete(r.index, key)
	}
}

func (r *recent[V]) dropOldest() V {
	oldest := r.order.Remove(r.order.Front()).(*keyed[V])
	delete(r.index, oldest.key)
	return oldest.value
}

func (r *recent[V]) code(c *codec.Coder, value func(*V)) {
	var all []keyed[V]
	for key, value := range r.all() {
		all = append(all, keyed[V]{key, *value})
	}
	codec.Slice(c, &all, func(k *keyed[V]) {
		c.String(&k.key)
		value(&k.value)
	})
	for i := 0; c.Decoded() && i < len(all); i++ {
		r.put(all[i].key, all[i].value)
	}
}
