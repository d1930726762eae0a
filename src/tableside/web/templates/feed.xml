<?xml version="1.0" encoding="utf-8"?>
<feed xmlns="http://www.w3.org/2005/Atom">
  <id>urn:tableside:{{ id }}:{{ feed.seat.id }}</id>
  <title>{{ feed.name }}: waiting on {{ feed.seat.name }}</title>
  <link href="{{ site }}/t/{{ id }}"/>
  <link rel="self" type="application/atom+xml" href="{{ site }}/t/{{ id }}/feed?key={{ key }}"/>
  <author><name>Tableside</name></author>
  <updated>{{ feed.updated.isoformat() }}</updated>
{% for item in feed.items %}
  <entry>
    <id>urn:tableside:{{ id }}:{{ feed.seat.id }}:{{ item.id }}</id>
    <title>{{ item.title }}</title>
    <link href="{{ site }}/t/{{ id }}{{ item.path }}"/>
    <updated>{{ item.at.isoformat() }}</updated>
    <summary>{{ item.summary }}</summary>
  </entry>
{% endfor %}
</feed>
