<?xml version="1.0" encoding="utf-8"?>
<OpenSearchDescription xmlns="http://a9.com/-/spec/opensearch/1.1/">
  <ShortName>commitdex</ShortName>
  <Description>Search git history</Description>
  <InputEncoding>UTF-8</InputEncoding>
  <Image type="image/svg+xml">{{ origin }}{{ url("/static/icon.svg") }}</Image>
  <Url type="text/html" template="{{ origin }}{{ url('/', **{'in': none}) }}?q={searchTerms}"/>
  <Url type="application/atom+xml" template="{{ origin }}{{ url('/feed.atom') }}?q={searchTerms}"/>
</OpenSearchDescription>
