// Terms are made in Python, so the analyzer only splits at spaces.
CREATE FULLTEXT INDEX graphmem_keywords IF NOT EXISTS FOR (m:GraphMem) ON EACH [m.keywords]
OPTIONS {indexConfig: {`fulltext.analyzer`: 'whitespace', `fulltext.eventually_consistent`: false}}
