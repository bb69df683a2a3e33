% Derived by facetry: discovered, not asserted.
:- encoding(utf8).
:- dynamic(('facetry:instance'/2, 'facetry:name'/2, 'facetry:description'/2, 'facetry:subclass'/2,
    'facetry:divides'/2, 'facetry:partOf'/2, 'facetry:fact'/2, 'facetry:probability'/2,
    'facetry:reason'/2)).
:- discontiguous(('facetry:instance'/2, 'facetry:name'/2, 'facetry:description'/2,
    'facetry:subclass'/2, 'facetry:divides'/2, 'facetry:partOf'/2, 'facetry:fact'/2,
    'facetry:probability'/2, 'facetry:reason'/2)).

