import pytest

from biisca import BiiscaError
from biisca.tables.labelled import read_labelled


@pytest.mark.parametrize(
    ("yes", "no"), [(1, 0), (1.0, 0.0), (True, False), ("TRUE", "false"), (" Yes", "NO"), ("SARCASM", "Not_Sarcasm")]
)
def test_each_spelling_of_a_label(save, yes, no):
    objects = [{"response": "a", "context": ["x", "y"], "label": yes}, {"response": "b", "context": [], "label": no}]
    labelled = read_labelled(save("a.jsonl", objects))
    assert (labelled.replies, labelled.contexts) == (["a", "b"], [["x", "y"], None])
    assert labelled.labels.tolist() == [True, False]
    assert labelled.rows == objects


def test_an_unlabelled_row_is_counted_and_still_gives_context(save):
    labelled = read_labelled(save("a.csv", "id,parent_id,text,label\n1,,first,\n2,1,second,1\n3,,third,NA\n"))
    assert (labelled.replies, labelled.contexts, labelled.unlabelled) == (["second"], ["first"], 2)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("reply,label\na,1\nb,maybe\n", "line 3: the label 'maybe' is none of"),
        ("reply,label\na,0.7\n", "line 2: the label '0.7'"),
        ("reply,label\na,\n", "no row with a label"),
        ("reply,is_sarcastic,sarcasm_status\na,true,ok\n", "no label column"),
    ],
)
def test_what_is_no_label_is_refused(save, content, message):
    with pytest.raises(BiiscaError, match=message):
        read_labelled(save("a.csv", content))
