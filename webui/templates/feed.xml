<?xml version="1.0" encoding="utf-8"?>
<feed xmlns="http://www.w3.org/2005/Atom">
  <title>{{ query or "All changes" }} · commitdex</title>
  <id>{{ origin }}{{ url("/feed.atom", q=query) }}</id>
  <link rel="self" href="{{ origin }}{{ url('/feed.atom', q=query) }}"/>
  <link rel="alternate" type="text/html" href="{{ origin }}{{ url('/', q=query, sort='newest', list=1) }}"/>
  <updated>{{ updated }}</updated>
  {% for entry in entries %}
  {% set record, release = entry.record, entry.release %}
  <entry>
    <title>{{ "Released in " ~ release ~ ": " if release else "Backported: " if entry.kind == "backport" }}{{ record.title | truncate(400) or "(no title)" }}</title>
    <id>urn:commitdex:{{ record.id | urlencode }}{{ ":" ~ release | urlencode if release }}</id>
    <link rel="alternate" type="text/html" href="{{ origin }}{{ record_url(record) }}"/>
    <updated>{{ entry.date or indexed_at.get(record.source) or updated }}</updated>
    <author><name>{{ record.person or record.author or record.source }}</name></author>
    {% for sig in record.sigs %}
    <category term="sig/{{ sig }}"/>
    {% endfor %}
    {% if record.release_note %}
    <summary type="text">{{ record.release_note | truncate(4000) }}</summary>
    {% endif %}
    <content type="text">{{ record.body | truncate(4000) }}</content>
  </entry>
  {% endfor %}
</feed>
